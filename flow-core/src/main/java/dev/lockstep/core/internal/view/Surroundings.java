package dev.lockstep.core.internal.view;

import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.revisions.internal.CommitIndex;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.revisions.internal.Workshop;
import dev.lockstep.transaction.internal.Storage;

/** What all views of an engine share. */
public record Surroundings(Storage storage, RevisionStore revisions, CommitIndex commits, Settings settings) {
    Workshop workshop() {
        return new Workshop(storage.scratch(), settings.images(), settings.notices());
    }
}
