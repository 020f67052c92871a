from django.urls import path

from dashboards.api import reference
from dashboards.api.funnel import FunnelView
from dashboards.api.goals import GoalViewSet
from dashboards.api.query import QueryView
from raah.projects.api import collection_urls

urlpatterns = [
    path("api/v1/query", QueryView.as_view(), name="api_query"),
    path("api/v1/funnel", FunnelView.as_view(), name="api_funnel"),
    *collection_urls("goals", GoalViewSet),
    path("api/docs/", reference.page, name="api_docs"),
    path("api/openapi.json", reference.schema, name="api_schema"),
]
