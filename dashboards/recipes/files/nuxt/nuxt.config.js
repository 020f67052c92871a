export default defineNuxtConfig({
  app: {
    head: {
      script: [
        {
          src: "https://raah.example.com/script.js",
          defer: true,
          "data-pid": "proj_…",
          "data-domain": "example.com",
          "data-route": "true",
        },
      ],
    },
  },
});
