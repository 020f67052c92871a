export default function Crash() {
  throw new Error("The page crashed");
}
