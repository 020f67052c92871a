import Link from "next/link";

export default function Home() {
  return (
    <>
      <h1>Home</h1>
      <Link href="/blog/one">One</Link> <Link href="/docs/a/b">Docs</Link> <Link href="/crash">Crash</Link>
    </>
  );
}
