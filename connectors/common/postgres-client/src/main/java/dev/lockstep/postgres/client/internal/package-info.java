/** How PostgreSQL is addressed, kept here because its source and its sink both need it. Imports no driver. */
@NullMarked
package dev.lockstep.postgres.client.internal;

import org.jspecify.annotations.NullMarked;
