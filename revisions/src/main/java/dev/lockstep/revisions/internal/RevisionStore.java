package dev.lockstep.revisions.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.file.AtomicFile;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.Journal;
import dev.lockstep.format.internal.file.JournalReader;
import dev.lockstep.format.internal.row.ByteSink;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The part of a store that readers need: the directory of views, their files and the commit index. */
public record RevisionStore(Path folder) {
    /** Every view in order of activation. Fails with STORE_MISSING if no engine has made this store yet. */
    public List<PublishedView> all() {
        return Optional.of(directory())
                .filter(unused -> !Files.isRegularFile(folder))
                .flatMap(directory -> directory.read(
                        (in, format) -> in.getList(() -> new PublishedView(this, Listing.read(in, format)))))
                .orElseThrow(() -> ErrorCode.STORE_MISSING
                        .error("no flow has been activated here")
                        .with(Fact.FILE, folder));
    }

    /** The view that each name stands for, or last stood for. */
    public List<PublishedView> views() {
        return all().stream()
                .filter(view -> view.listing().role() == Listing.Role.HOLDER
                        || view.listing().role() == Listing.Role.RETIRED)
                .toList();
    }

    public boolean exists() {
        return Files.exists(directory().path());
    }

    public Optional<PublishedView> find(String name) {
        return views().stream()
                .filter(view -> view.descriptor().name().equals(name))
                .findFirst();
    }

    /** Refuses a name that is unknown or retired. */
    public PublishedView view(String name) {
        PublishedView view = find(name)
                .orElseThrow(() ->
                        unknown(name, all().stream().map(PublishedView::listing).toList()));
        if (view.listing().role() == Listing.Role.RETIRED) {
            throw retired(name);
        }
        return view;
    }

    /** One identity of a view: the one that has the name, or a former one whose history is still kept. */
    public PublishedView view(String name, UUID identity) {
        PublishedView holder = view(name);
        PublishedView view = formers(name)
                .filter(former -> former.listing().hasIdentity(identity))
                .findAny()
                .orElse(holder);
        view.requireIdentity(identity);
        return view;
    }

    /** The identity that had the name at a time of the source's. */
    public PublishedView viewAsOf(String name, Instant time) {
        PublishedView holder = view(name);
        return formers(name)
                .filter(former ->
                        time.isBefore(former.listing().takeover().orElseThrow().sourceTime()))
                .findFirst()
                .orElse(holder);
    }

    /** Oldest first. */
    public Stream<PublishedView> formers(String name) {
        return all().stream()
                .filter(view -> view.listing().role() == Listing.Role.FORMER
                        && view.descriptor().name().equals(name));
    }

    public static LockstepException unknown(String name, List<Listing> listings) {
        if (listings.stream().anyMatch(listing -> listing.view().name().equals(name))) {
            return ErrorCode.VIEW_NOT_READY
                    .error("the view waits for the rebuild of one that it reads")
                    .with(Fact.VIEW, name);
        }
        List<String> known = listings.stream()
                .filter(listing -> listing.role() == Listing.Role.HOLDER)
                .map(listing -> listing.view().name())
                .toList();
        return ErrorCode.VIEW_UNKNOWN
                .error("no such view; the store has " + known)
                .with(Fact.VIEW, name);
    }

    public static LockstepException retired(String name) {
        return ErrorCode.VIEW_RETIRED.error("the view is retired").with(Fact.VIEW, name);
    }

    /** Makes these the views that readers find. */
    public void list(List<Listing> views) {
        Disk.createFolder(viewsFolder());
        ByteSink out = new ByteSink();
        directory().write(out.putList(views, view -> view.write(out)));
    }

    /** The folders of the views that are not among these. */
    public List<Path> foldersBesides(Collection<UUID> identities) {
        Set<Path> kept =
                identities.stream().map(identity -> files(identity).folder()).collect(Collectors.toSet());
        return Disk.list(viewsFolder()).stream()
                .filter(entry -> Files.isDirectory(entry) && !kept.contains(entry))
                .toList();
    }

    /** Whether a file that an error names is one of a view's own. */
    public boolean isOfSomeView(String file) {
        return folder.getFileSystem().getPath(file).startsWith(viewsFolder());
    }

    /** The newest version that a view is known to have shown, or 0. It bears any damage. */
    public long shownVersion(ViewDescriptor view) {
        return HeadFile.read(files(view.identity()).head())
                .filter(Head::exists)
                .map(head -> view.versionOf(head.revision()))
                .orElse(0L);
    }

    /** The last of the versions {@code from} to {@code through} whose commit passes a test, which the later ones fail. */
    public OptionalLong lastVersionWhere(long from, long through, Predicate<Commit> test) {
        return CommitSearch.last(commits(), from, through, test);
    }

    /** The first of the versions {@code from} to {@code through} whose commit passes a test. */
    public OptionalLong firstVersionWhere(long from, long through, Predicate<Commit> test) {
        long before = CommitSearch.lastInRow(commits(), from - 1, through, test.negate());
        return before < through ? OptionalLong.of(before + 1) : OptionalLong.empty();
    }

    /** The commit of a version that is published. */
    public Commit commit(long version) {
        try (JournalReader entries = commits().readAfter(version - 1)) {
            return CommitIndex.next(entries, version);
        }
    }

    /** The first version whose commit retention has left. */
    public long oldestIndexedVersion() {
        return commits().list().stream().findFirst().map(Journal.Segment::first).orElse(1L);
    }

    /** The last version that the commit index holds, or 0. */
    public long indexedVersion() {
        return Math.max(0, commits().lastEntry());
    }

    /** Checks every frame of the commit index up to a version. */
    public void checkCommits(long through) {
        commits().check(through == 0 ? Journal.NONE : through);
    }

    ViewFiles files(UUID identity) {
        return new ViewFiles(viewsFolder().resolve(identity.toString()));
    }

    Journal commits() {
        return new Journal(folder.resolve("commits"), FileKind.COMMITS);
    }

    private AtomicFile directory() {
        return new AtomicFile(viewsFolder().resolve("directory"), FileKind.VIEWS);
    }

    Path viewsFolder() {
        return folder.resolve("views");
    }
}
