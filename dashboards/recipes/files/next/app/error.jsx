"use client";
import { useEffect } from "react";
import { raah } from "./raah";

export default function ErrorPage({ error }) {
  useEffect(() => {
    raah("error", error);
  }, [error]);
  return <h1>Something went wrong</h1>;
}
