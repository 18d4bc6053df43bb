/** Counts what a program asks of databases and of HTTP servers, and charges it to the project's lines. */
package dev.ginrs.worker.queries;
