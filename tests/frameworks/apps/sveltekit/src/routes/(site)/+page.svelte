<h1>Home</h1>
<a href="/blog/one">One</a> <a href="/crash">Crash</a>
