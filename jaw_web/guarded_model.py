"""The base of every table of teams, tasks and runs: a write outside `writing()` raises."""

from typing import Any, ClassVar, Self, TypeVar

from django.db import models

from jaw_web.db import require_writing

Row = TypeVar("Row", bound=models.Model)


class GuardedQuerySet(models.QuerySet[Row]):
    def update(self, **values: Any) -> int:
        require_writing()
        return super().update(**values)

    def bulk_create(self, *args: Any, **kwargs: Any) -> list[Row]:
        require_writing()
        return super().bulk_create(*args, **kwargs)

    def delete(self) -> tuple[int, dict[str, int]]:
        require_writing()
        return super().delete()


class GuardedManager(models.Manager[Row]):
    def get_queryset(self) -> GuardedQuerySet[Row]:
        return GuardedQuerySet(self.model, using=self._db)


class GuardedModel(models.Model):
    objects: ClassVar[GuardedManager[Self]] = GuardedManager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        require_writing()
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        require_writing()
        return super().delete(*args, **kwargs)
