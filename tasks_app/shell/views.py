from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from jaw_web.pages import PageRequest


@require_GET
def sidebar(request: PageRequest) -> HttpResponse:
    return render(request, "shell/navigation.html", {"here": request.GET.get("here", "")})
