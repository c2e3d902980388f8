/** Maps the columns that the server sends onto those that the store keeps, and parses their text into rows. */
@NullMarked
package dev.lockstep.postgres.source.internal.row;

import org.jspecify.annotations.NullMarked;
