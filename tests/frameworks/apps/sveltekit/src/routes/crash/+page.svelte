<script>
  function crash() {
    throw new Error("The page crashed");
  }
</script>

<h1>{crash()}</h1>
