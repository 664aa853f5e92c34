"""`{% load prompts %}`"""

from django import template

from employees.prompts.section_names import shown_name

register = template.Library()
register.filter(shown_name)
