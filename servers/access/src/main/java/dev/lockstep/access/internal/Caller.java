package dev.lockstep.access.internal;

import dev.lockstep.format.error.ErrorCode;

/** The sender of one request, whose rights can change while it is being answered. Any thread may use it. */
@FunctionalInterface
public interface Caller {
    /** Its rights at this moment. Fails with TOKEN_REFUSED once its token is revoked. */
    Principal current();

    /** Ends a stream whose reader has lost a right. Call it before each batch. */
    default void require(Lineage lineage) {
        if (!current().mayRead(lineage)) {
            throw ErrorCode.ACCESS_DENIED.error("a right that this read needs has been revoked");
        }
    }
}
