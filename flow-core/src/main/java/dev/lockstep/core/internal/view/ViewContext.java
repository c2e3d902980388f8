package dev.lockstep.core.internal.view;

import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.revisions.internal.CommitIndex;
import dev.lockstep.revisions.internal.ImageResources;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.transaction.internal.Storage;

/** What all views of an engine share. */
public record ViewContext(Storage storage, RevisionStore revisions, CommitIndex commits, Settings settings) {
    ImageResources imageResources() {
        return new ImageResources(storage.scratch(), settings.images(), settings.notices());
    }
}
