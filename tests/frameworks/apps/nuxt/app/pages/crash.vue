<script setup>
function crash() {
  if (import.meta.client) throw new Error("The page crashed");
}
</script>

<template>
  <h1>{{ crash() }}</h1>
</template>
