from django.urls import path

from dashboards.behaviour import campaigns, conversions, funnels, goals, journeys, realtime, reports, saved

urlpatterns = [
    path("realtime/", realtime.realtime, name="realtime"),
    path("reports/", reports.report, name="reports"),
    path("reports/<slug:dimension>/", reports.report, name="report"),
    path("campaigns/", campaigns.campaigns, name="campaigns"),
    path("goals/", goals.goals, name="goals"),
    path("goals/new/", goals.edit_goal, name="goal_create"),
    path("goals/event/", conversions.event, name="event"),
    path("goals/<int:pk>/", conversions.goal, name="goal"),
    path("goals/<int:pk>/edit/", goals.edit_goal, name="goal_edit"),
    path("funnels/", funnels.funnels, name="funnels"),
    path("funnels/new/", funnels.edit_funnel, name="funnel_create"),
    path("funnels/<int:pk>/", funnels.funnels, name="funnel"),
    path("funnels/<int:pk>/edit/", funnels.edit_funnel, name="funnel_edit"),
    path("journeys/", journeys.journeys, name="journeys"),
    path("journeys/visits/", journeys.journey_visits, name="journey_visits"),
    path("segments/", saved.segments, name="segments"),
    path("notes/", saved.notes, name="notes"),
]
