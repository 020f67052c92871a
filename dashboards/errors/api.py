"""Source maps in the API."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from raah.faults import maps
from raah.faults.models import MAX_FILE, MAX_RELEASE, SourceMap
from raah.projects.api import ProjectViewSet

# What a form's other fields and boundaries may add to a map
_ENVELOPE = 1 << 16


class SourceMapSerializer(serializers.ModelSerializer):
    class Meta:
        model = SourceMap
        fields = ["id", "release", "file", "size", "has_sources", "uploaded_at"]


class SourceMapUploadSerializer(serializers.Serializer):
    release = serializers.CharField(max_length=MAX_RELEASE, help_text="As in the tag’s data-release.")
    map = serializers.FileField(help_text="The source map.")
    file = serializers.CharField(
        max_length=MAX_FILE,
        required=False,
        help_text="The minified script’s path, or its end: assets/app.js. By default, the map’s name without .map.",
    )


@extend_schema_view(list=extend_schema(parameters=[OpenApiParameter("release", str)]))
class SourceMaps(ProjectViewSet):
    """Source maps, by release. An upload replaces that of the same release and file."""

    queryset = SourceMap.objects.defer("content")
    serializer_class = SourceMapSerializer
    parser_classes = [parsers.MultiPartParser]
    http_method_names = ["get", "post", "delete", "head", "options"]

    def get_queryset(self) -> QuerySet:
        stored, release = super().get_queryset(), self.request.query_params.get("release")
        if release is None:
            return stored
        return stored.filter(release=release) if release.isprintable() else stored.none()

    @extend_schema(request=SourceMapUploadSerializer, responses={201: SourceMapSerializer})
    def create(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        length = request.META.get("CONTENT_LENGTH", "")
        if length.isdecimal() and int(length) > maps.MAX_BYTES + _ENVELOPE:
            raise maps.MapTooLarge
        upload = SourceMapUploadSerializer(data=request.data)
        upload.is_valid(raise_exception=True)
        given = upload.validated_data
        stored = maps.store(self.project, given["release"], given.get("file") or given["map"].name, given["map"].read())
        return Response(SourceMapSerializer(stored).data, 201)
