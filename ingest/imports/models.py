from django.db import models

from raah.store.models import Origin


class Import(models.Model):
    """One file that was loaded into a project."""

    origin = models.OneToOneField(Origin, on_delete=models.CASCADE, related_name="+")
    name = models.CharField(max_length=255)
    digest = models.CharField(max_length=64, db_index=True)  # SHA-256 of the file
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name
