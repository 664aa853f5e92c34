"""`{% load tasks %}`"""

from django import template

from tasks_app.pages.browser_memory import memory_key

register = template.Library()
register.filter(memory_key)
