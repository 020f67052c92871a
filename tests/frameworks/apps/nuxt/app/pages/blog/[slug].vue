<script setup>
const route = useRoute();
const { data } = await useAsyncData(route.path, async () => route.params.slug);
</script>

<template>
  <div><h1>Post {{ data }}</h1><NuxtLink to="/blog/blog">Next</NuxtLink></div>
</template>
