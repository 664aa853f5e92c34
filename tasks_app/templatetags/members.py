"""`{% load members %}`"""

from django import template

from tasks_app.state.replacement import member_at_fault

register = template.Library()
register.filter(member_at_fault)
