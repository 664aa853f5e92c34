"""Two web processes and two workers, each with a data folder of its own, on a real PostgreSQL and a real Redis."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import psutil
import psycopg

from tests.support.panel import Panel
from tests.support.services import cluster_env, free_port
from tests.support.waiting import wait_for

LOST_SECONDS = 5


class Cluster:
    def __init__(self, root, postgres, redis):
        self.postgres, self.redis = postgres, redis
        self.env = cluster_env(postgres, redis) | {"JAW_HOST_LOST_SECONDS": LOST_SECONDS}
        self.web, self.other_web = (Panel(root / name, env=self.env, forked=True) for name in ("web", "other-web"))
        self.web.port = free_port()
        to_web = {"JAW_URL": f"http://127.0.0.1:{self.web.port}"}
        self.workers = {name: Panel(root / name, env=self.env | to_web, forked=True) for name in ("east", "west")}
        self.processes = [self.web, self.other_web, *self.workers.values()]

    def start(self):
        """Whatever is not running, until both workers can be given work."""
        for service in (self.postgres, self.redis):
            if service.process.poll() is not None:
                service.start()
        with ThreadPoolExecutor() as threads:
            list(threads.map(self._start, self.processes))
        wait_for(lambda: self.lost() == [], 60, "both workers to be back")

    def stop(self):
        for panel in self.processes:
            panel.stop()

    def clear(self):
        for team in self.web.api("GET", "/api/teams").json():
            if team["name"] != "scratch":
                self.web.api("DELETE", f"/api/teams/{team['name']}").raise_for_status()
        wait_for(self._empty_the_tasks, 60, "the tasks' tables to be free")
        self.sql("ALTER TABLE tasks_app_task ALTER id RESTART")
        self.sql("DELETE FROM tasks_app_member")
        self.sql("DELETE FROM tasks_app_pastrun")
        self.sql("UPDATE employees_run SET employee_id = NULL")
        self.sql("DELETE FROM employees_employee WHERE runtime = 'command'")

    def _empty_the_tasks(self):
        """It gives way to the workers' queries, which lock the same tables in another order."""
        with suppress(psycopg.errors.LockNotAvailable):
            self.sql("SET lock_timeout = '50ms'; TRUNCATE tasks_app_task CASCADE")
            return True
        return False

    def sql(self, statement):
        with psycopg.connect(self.env["JAW_DATABASE_URL"], autocommit=True) as connection:
            cursor = connection.execute(statement)
            return [row[0] for row in cursor] if cursor.description else []

    def lost(self):
        return self.sql("SELECT name FROM employees_host WHERE lost_at IS NOT NULL")

    @contextmanager
    def nobody_given_up_on(self, name):
        """Beat a worker's heart for it, since on a busy machine a restart takes longer than these tests' patience."""
        over = threading.Event()

        def beat():
            while not over.wait(0.5):
                self.sql(f"UPDATE employees_host SET seen_at = now() WHERE name = '{name}'")

        with ThreadPoolExecutor(1) as thread:
            thread.submit(beat)
            try:
                yield
            finally:
                over.set()

    def unplug(self, name):
        """As a power cut does: the worker, its keepers and their agents all die at once."""
        worker = self.workers[name]
        processes = worker.offspring()
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for process in processes:
                with suppress(psutil.Error):
                    process.send_signal(number)
        worker.process.wait()

    def _start(self, panel):
        if panel.process and panel.process.poll() is None:
            panel.process.send_signal(signal.SIGCONT)
        elif panel in self.workers.values():
            panel.start_worker(panel.root.name)
        else:
            panel.start()
