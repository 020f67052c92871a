import { RaahRoute } from "./raah";

export default function RootLayout({ children }) {
  return (
    <html lang="en">
      <head>
        <script defer src="https://raah.example.com/script.js" data-pid="proj_…" data-domain="example.com" data-route="" />
      </head>
      <body>
        <RaahRoute />
        {children}
      </body>
    </html>
  );
}
