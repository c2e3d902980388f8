package dev.lockstep.revisions.internal;

import dev.lockstep.format.internal.file.Document;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.Journal;
import java.nio.file.Path;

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

    Document failure() {
        return new Document(folder.resolve("failure"), FileKind.FAILURE);
    }
}
