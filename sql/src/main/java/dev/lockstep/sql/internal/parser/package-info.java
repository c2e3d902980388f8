/** Tokens to the tree of a query, by recursive descent through PostgreSQL's grammar. Imports only the syntax. */
@NullMarked
package dev.lockstep.sql.internal.parser;

import org.jspecify.annotations.NullMarked;
