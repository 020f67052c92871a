from django.urls import include, path

from dashboards.errors import group, listing, source_maps
from dashboards.errors.api import SourceMaps
from raah.projects.api import collection_urls

project_pages = [
    path("", listing.errors, name="errors"),
    path("source-maps/", source_maps.source_maps, name="source_maps"),
    path("<slug:key>/", group.error_group, name="error_group"),
    path("<slug:key>/status/", group.decide, name="error_group_status"),
]

urlpatterns = [path("p/<str:project_id>/errors/", include(project_pages)), *collection_urls("sourcemaps", SourceMaps)]
