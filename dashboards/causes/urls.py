from django.urls import path

from dashboards.causes.api import ExplainView, ImpactView
from dashboards.causes.explain import explain_page
from dashboards.causes.impact import impact_page

urlpatterns = [
    path("p/<str:project_id>/explain/", explain_page, name="explain"),
    path("p/<str:project_id>/impact/", impact_page, name="impact"),
    path("api/v1/explain", ExplainView.as_view(), name="api_explain"),
    path("api/v1/impact", ImpactView.as_view(), name="api_impact"),
]
