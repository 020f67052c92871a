from django.urls import URLPattern, URLResolver, include, path

from alerts.api import views as api
from alerts.channels import views as channels
from alerts.controls import control
from alerts.incidents import views as incidents
from alerts.models import Monitor, Rule
from alerts.rules import views as rules
from alerts.status import public, subscriptions
from alerts.status import views as status
from alerts.uptime import heartbeats
from alerts.uptime import views as uptime
from raah.projects.api import collection_urls

project_pages = [
    path("alerts/", rules.rules, name="rules"),
    path("alerts/new/", rules.edit, name="new_rule"),
    path("alerts/replay/", rules.preview, name="replay"),
    path("alerts/presets/", rules.add_presets, name="add_presets"),
    path("alerts/<int:pk>/", rules.rule, name="rule"),
    path("alerts/<int:pk>/edit/", rules.edit, name="edit_rule"),
    path("alerts/<int:pk>/control/", control, {"model": Rule}, name="control_rule"),
    path("alerts/channels/", channels.channels, name="channels"),
    path("alerts/channels/new/<slug:kind>/", channels.add, name="new_channel"),
    path("alerts/channels/<int:pk>/", channels.channel, name="channel"),
    path("alerts/channels/<int:pk>/edit/", channels.edit, name="edit_channel"),
    path("alerts/channels/<int:pk>/test/", channels.test, name="test_channel"),
    path("alerts/channels/<int:pk>/delete/", channels.delete, name="delete_channel"),
    path("uptime/", uptime.monitors, name="monitors"),
    path("uptime/new/", uptime.edit, name="new_monitor"),
    path("uptime/<int:pk>/", uptime.monitor, name="monitor"),
    path("uptime/<int:pk>/edit/", uptime.edit, name="edit_monitor"),
    path("uptime/<int:pk>/control/", control, {"model": Monitor}, name="control_monitor"),
    path("uptime/maintenance/", uptime.windows, name="maintenance"),
    path("uptime/maintenance/new/", uptime.edit_window, name="new_maintenance"),
    path("uptime/maintenance/<int:pk>/", uptime.edit_window, name="edit_maintenance"),
    path("uptime/maintenance/<int:pk>/delete/", uptime.delete_window, name="delete_maintenance"),
    path("incidents/", incidents.incidents, name="incidents"),
    path("incidents/<int:pk>/", incidents.incident, name="incident"),
    path("status-pages/", status.status_pages, name="status_pages"),
    path("status-pages/new/", status.edit, name="new_status_page"),
    path("status-pages/<int:pk>/", status.status_page, name="status_page"),
    path("status-pages/<int:pk>/edit/", status.edit, name="edit_status_page"),
    path("status-pages/<int:pk>/delete/", status.delete, name="delete_status_page"),
    path("status-pages/<int:pk>/incidents/new/", status.edit_notice, name="new_notice"),
    path("status-pages/<int:pk>/incidents/<int:notice>/", status.edit_notice, name="edit_notice"),
    path("status-pages/<int:pk>/incidents/<int:notice>/remove/", status.remove_notice, name="remove_notice"),
]
pages: list[URLPattern | URLResolver] = [
    path("p/<str:project_id>/", include(project_pages)),
    path("heartbeat/<slug:token>", heartbeats.beat, name="heartbeat"),
    path("heartbeat/<slug:token>/<int:code>", heartbeats.beat, name="heartbeat_with_status"),
    path("status-domain", public.known_domain, name="known_domain"),
    path("status/<slug:slug>/", public.front, name="public"),
    path("status/<slug:slug>/subscribe", subscriptions.subscribe, name="subscribe"),
    path("status/<slug:slug>/confirm", subscriptions.answer, {"stay": True}, name="confirm"),
    path("status/<slug:slug>/unsubscribe", subscriptions.answer, {"stay": False}, name="unsubscribe"),
    path("status/<slug:slug>/<path:path>", public.serve, name="public_file"),
]
urlpatterns = [
    path("", include((pages, "alerts"))),
    *collection_urls("channels", api.Channels),
    *collection_urls("alerts", api.Rules),
    *collection_urls("monitors", api.Monitors),
    *collection_urls("maintenance", api.MaintenanceWindows),
    *collection_urls("status-pages", api.StatusPages),
    *collection_urls("incidents", api.Incidents),
]
