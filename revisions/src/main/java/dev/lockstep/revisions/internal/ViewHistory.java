package dev.lockstep.revisions.internal;

import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.JournalWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Measures a view's files, finds those that retention may delete, and copies them for a backup. Only their writer's thread uses it. */
public final class ViewHistory {
    private final RevisionWriter writer;
    private final ViewFiles files;
    private final JournalWriter deltas;
    private final ImageSchedule images;

    ViewHistory(RevisionWriter writer, ViewFiles files, JournalWriter deltas, ImageSchedule images) {
        this.writer = writer;
        this.files = files;
        this.deltas = deltas;
        this.images = images;
    }

    public Head head() {
        return writer.head();
    }

    public JournalWriter journal() {
        return deltas;
    }

    /** The deltas and images that come after the oldest revision. */
    public List<HistoryFileSize> fileSizes(Listing listing) {
        ViewDescriptor view = listing.view();
        List<HistoryFileSize> fileSizes = new ArrayList<>();
        files.deltas().list().stream()
                .filter(segment -> segment.first() > listing.oldest())
                .forEach(segment ->
                        fileSizes.add(new HistoryFileSize(view.versionOf(segment.first()), segment.bytes())));
        FileKind.IMAGE
                .numbersIn(files.images())
                .tailSet(listing.oldest(), false)
                .forEach(image ->
                        fileSizes.add(new HistoryFileSize(view.versionOf(image), Disk.size(Image.path(files, image)))));
        return fileSizes;
    }

    /** The size of what {@link #fileSizes} leaves out: the rows of the oldest revision, more or less. */
    public long baseBytes(Listing listing) {
        return Disk.size(Image.path(files, Image.newestThrough(files, listing.oldest())));
    }

    /** The files that no revision from {@code oldest} on needs. More may follow once an image is written. */
    public List<Path> spentBefore(long oldest) {
        return oldest == 0 ? List.of() : images.spentBefore(oldest, deltas.closedSegments(), writer.totals());
    }

    /** The view without the schemas in which no file is read any more. */
    public Listing withoutSpentSchemas(Listing listing) {
        if (listing.view().formerSchemas().size() < 2 || Files.exists(Image.path(files, 0))) {
            return listing;
        }
        long firstImage =
                FileKind.IMAGE.numbersIn(files.images()).stream().findFirst().orElse(0L);
        return listing.with(listing.view().withoutSchemasBefore(Math.min(firstImage, listing.oldest())));
    }

    public void awaitImage() {
        images.await();
    }

    /** Gives another store this view as it is now. They share the files that no longer change. */
    public void freezeInto(RevisionStore store, UUID identity) {
        ViewFiles copy = store.files(identity);
        Disk.createFolder(copy.folder());
        writer.failure().ifPresent(copy::writeFailure);
        if (writer.head().exists()) {
            deltas.seal();
            files.deltas().list().forEach(segment -> Disk.linkInto(copy.deltas().folder(), segment.path()));
            FileKind.IMAGE
                    .numbersIn(files.images())
                    .forEach(image -> Disk.linkInto(copy.images(), Image.path(files, image)));
            Disk.attempt(copy.head(), () -> Files.copy(files.head(), copy.head()));
        }
    }
}
