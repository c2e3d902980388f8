/**
 * Tokens to the tree of a query. The only package that imports JSqlParser, which reads the {@link
 * dev.lockstep.sql.internal.parser.Outline} of a query on the caller's thread. Otherwise imports only the syntax.
 */
@NullMarked
package dev.lockstep.sql.internal.parser;

import org.jspecify.annotations.NullMarked;
