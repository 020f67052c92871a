"use client";

export default function Crash() {
  if (typeof window !== "undefined") throw new Error("The page crashed");
  return null;
}
