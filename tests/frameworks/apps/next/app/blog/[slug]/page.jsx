import Link from "next/link";

export default async function Post({ params }) {
  return (
    <>
      <h1>Post {(await params).slug}</h1>
      <Link href="/blog/blog">Next</Link>
    </>
  );
}
