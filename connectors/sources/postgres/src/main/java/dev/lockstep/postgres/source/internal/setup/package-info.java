/** What the server, the role and each table must offer, with the statements that mend them. {@code doctor} prints these. */
@NullMarked
package dev.lockstep.postgres.source.internal.setup;

import org.jspecify.annotations.NullMarked;
