/** Gives the truth against which call graphs are checked: what class files say, and which calls tests really make. */
package dev.ginrs.worker.graphs;
