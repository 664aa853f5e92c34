"""What each kind of fork server does ahead, so that its forks need not, and what a fork must then do afresh."""

import importlib
import os
import pkgutil
import shutil
import sys
import tempfile
from pathlib import Path

# Only what reads no setting and opens no file or event loop as it is imported, since every fork would share that.
LIBRARIES = """
    autobahn.twisted.websocket celery.app.amqp celery.app.base celery.app.builtins celery.concurrency.thread
    celery.app.control celery.app.events celery.backends.base celery.events celery.loaders.app celery.worker.autoscale
    celery.worker.components celery.worker.consumer celery.worker.strategy celery.worker.worker channels.consumer
    django.contrib.admin django.contrib.humanize.templatetags.humanize django.contrib.staticfiles.finders
    django.core.handlers.asgi django.core.management django.db.backends.sqlite3.base django.db.migrations
    django.template.defaulttags django.test django.views.generic environ gitdb kombu.transport.memory markdown_it
    mcp.server.lowlevel mcp.server.streamable_http_manager nh3 psutil pydantic.main pygments.formatters.html
    pygments.lexer pygments.lexers servestatic twisted.internet.asyncioreactor twisted.internet.endpoints
    twisted.web.http yaml
""".split()  # noqa: SIM905
PANEL = """
    jaw_web.asgi jaw_web.broker jaw_web.cli.main jaw_web.server.main jaw_web.server.serve tasks_app.actions.startup
    tasks_app.engine.celery_tasks tasks_app.tools.server
""".split()  # noqa: SIM905
# Jaw Web reads these as it is imported, so a panel that has one gets only the libraries ahead.
READ_AT_IMPORT = {"JAW_DATABASE_URL", "JAW_DEBUG", "JAW_REDIS_URL"}


def command():
    from jaw_web.cli import commands

    _import(["encodings.idna", "jaw_web.cli.main"])
    _import(module.name for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."))


def libraries():
    _import(LIBRARIES)


def panel():
    """All of Jaw Web, under settings that each fork replaces."""
    import django
    from django.conf import settings
    from django.template import loader
    from django.urls import reverse

    from tests.support.panel import DATABASE, migrated_database

    libraries()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOME=home, JAW_HOME=home, PATH=os.defpath, DJANGO_SETTINGS_MODULE="jaw_web.settings")
        shutil.copy(migrated_database(), Path(home, DATABASE))
        django.setup()
        reverse("healthz")
        _import(PANEL)
        _rehearse()
    templates = Path(settings.TEMPLATES[0]["DIRS"][0])
    for template in templates.rglob("*.html"):
        loader.get_template(str(template.relative_to(templates)))
    sys.modules["employees.keeper.control"].strongest_means()
    assert sys.modules["jaw_web.celery"].app.backend  # finding it reads every installed package's entry points


def _rehearse():
    """Take one task through its gates, and undo it, so that the ORM has built the queries that every task causes."""
    from django.db import connection, transaction

    from tasks_app.serializers.tasks import task_json
    from tests.tasks_app.state.desk import Desk

    with transaction.atomic():
        desk = Desk(check_command="true")
        desk.hire("ann")
        desk.hire("vera", gate="v1")
        task_json(desk.landed())
        transaction.set_rollback(True)
    connection.close()


def forget_settings():
    """In a fork, so that it reads its own from its own environment."""
    if sys.modules.pop("jaw_web.settings", None) is None:
        return
    from django.conf import settings
    from django.db import connections
    from django.utils import functional, timezone

    settings._wrapped = functional.empty
    del connections["default"], connections.settings
    connections._settings = None
    timezone.get_default_timezone.cache_clear()


def _import(names):
    for name in names:
        importlib.import_module(name)
