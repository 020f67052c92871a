from django.urls import path

from ingest.imports.views import imports

urlpatterns = [path("p/<str:project_id>/settings/import/", imports, name="project_imports")]
