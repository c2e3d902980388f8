package dev.lockstep.operators.internal.stream;

import dev.lockstep.format.error.LockstepException;

/** An error in the committed state of a version. All versions before it have reached the output. */
public record VersionFailure(long version, LockstepException error) {}
