from django.urls import path

from dashboards.system import data, status

urlpatterns = [
    path("system/", status.system, name="system"),
    path("p/<str:project_id>/settings/data/", data.overview, name="project_data"),
    path("p/<str:project_id>/settings/data/jobs/", data.jobs, name="project_data_jobs"),
    path("p/<str:project_id>/settings/data/retention/", data.change_retention, name="project_retention"),
    path("p/<str:project_id>/settings/data/erase/", data.erase, name="project_erase"),
    path("p/<str:project_id>/settings/data/exports/<int:job_id>/", data.download, name="project_export"),
]
