<script>
  let { data } = $props();
</script>

<h1>Post {data.slug}</h1>
<a href="/blog/blog">Next</a>
