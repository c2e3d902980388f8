/** Tables, partitions, types and publications as the server's catalog has them, and what a store remembers of them. */
@NullMarked
package dev.lockstep.postgres.source.internal.catalog;

import org.jspecify.annotations.NullMarked;
