import { ApolloClient, gql, HttpLink, InMemoryCache } from "@apollo/client/core";
import { Client, fetchExchange } from "@urql/core";
import { track } from "@vercel/analytics";
import { GraphQLClient } from "graphql-request";
import { graphqlFetch } from "./graphql-fetch.js";

const url = `${location.origin}/graphql`;
const apollo = new ApolloClient({ link: new HttpLink({ uri: url, fetch: graphqlFetch }), cache: new InMemoryCache() });
const urql = new Client({ url, fetch: graphqlFetch, exchanges: [fetchExchange] });
const plain = new GraphQLClient(url, { fetch: graphqlFetch });

window.track = track;
window.clients = {
  apollo: (query) => apollo.query({ query: gql(query) }),
  urql: (query) => urql.query(query, {}).toPromise(),
  "graphql-request": (query) => plain.request(query),
};
