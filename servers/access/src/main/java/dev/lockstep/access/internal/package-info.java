/**
 * The checks that the servers share. A server asks {@link dev.lockstep.access.internal.AccessPolicy} for the address to bind
 * and for each request's {@link dev.lockstep.access.internal.Caller}, and asks that for its rights before each batch.
 */
@NullMarked
package dev.lockstep.access.internal;

import org.jspecify.annotations.NullMarked;
