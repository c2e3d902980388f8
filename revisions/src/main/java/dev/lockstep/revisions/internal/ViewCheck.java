package dev.lockstep.revisions.internal;

import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.DeltaDigester;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Reads all files of a view that no engine is writing, and checks every checksum and digest in them. */
public final class ViewCheck {
    private ViewCheck() {}

    /** Throws STORE_DAMAGED at the first fault. */
    public static void run(PublishedView view, Path scratch) {
        ViewFiles files = view.files();
        try {
            view.failure();
            HeadFile.check(files.head());
            Head head = view.head();
            if (head.exists()) {
                files.deltas().check(head.totals().lastChanged());
                Map<Long, Totals> claims = checkImages(files);
                claims.put(head.revision(), head.totals());
                checkChain(view, claims, scratch);
            }
        } catch (LockstepException e) {
            throw e.with(Fact.VIEW, view.descriptor().name());
        }
    }

    private static Map<Long, Totals> checkImages(ViewFiles files) {
        Map<Long, Totals> totals = new HashMap<>();
        for (long revision : FileKind.IMAGE.numbersIn(files.images())) {
            try (Image image = Image.open(files, revision)) {
                if (!DeltaDigester.of(image).yields(image.totals())) {
                    throw Disk.damaged(Image.path(files, revision), "its rows do not match its digest");
                }
                totals.put(revision, image.totals());
            }
        }
        return totals;
    }

    /** Replays the digest chain, and requires the totals in each image and in the head to match it. */
    private static void checkChain(PublishedView view, Map<Long, Totals> claims, Path scratch) {
        try (DeltaReader deltas = view.deltas(scratch)) {
            while (deltas.nextRevision()) {
                while (deltas.next() != null) {}
                Totals totals = deltas.manifest().totals();
                if (!totals.equals(claims.getOrDefault(deltas.revision(), totals))) {
                    throw Disk.damaged(view.files().folder(), "the deltas do not add up to an image or the head")
                            .with(Fact.REVISION, deltas.revision());
                }
                if (view.descriptor().conversionAt(deltas.revision()).isPresent()) {
                    // No delta accounts for the result digest of a conversion, so its rows are read.
                    try (Changes rows = view.rows(deltas.revision(), scratch)) {
                        while (rows.next() != null) {}
                    }
                }
            }
        }
    }
}
