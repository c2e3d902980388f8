package dev.lockstep.revisions.internal;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.AtomicFile;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.Journal;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ErrorCodec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The files of one view. */
record ViewFiles(Path folder) {
    Journal deltas() {
        return new Journal(folder.resolve("deltas"), FileKind.DELTAS);
    }

    Path images() {
        return folder.resolve("images");
    }

    Path head() {
        return folder.resolve("head");
    }

    Optional<LockstepException> readFailure() {
        // A follower asks in every round, and only this way of finding no file costs the JDK no exception.
        return Files.exists(failure().path()) ? failure().read().map(ErrorCodec::read) : Optional.empty();
    }

    void writeFailure(LockstepException error) {
        failure().write(ErrorCodec.write(error, new ByteSink()));
    }

    private AtomicFile failure() {
        return new AtomicFile(folder.resolve("failure"), FileKind.FAILURE);
    }
}
