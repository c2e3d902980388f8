/** PostgreSQL's tokens, and the tree of a query as it was written. Imports only delta-format. */
@NullMarked
package dev.lockstep.sql.internal.syntax;

import org.jspecify.annotations.NullMarked;
