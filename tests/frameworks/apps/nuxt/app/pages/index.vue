<template>
  <div><h1>Home</h1><NuxtLink to="/blog/one">One</NuxtLink> <NuxtLink to="/crash">Crash</NuxtLink></div>
</template>
