package dev.lockstep.revisions.internal;

import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.Document;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.Journal;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The part of a store that readers need: the list of views, their files and the commit index. */
public record RevisionStore(Path folder) {
    /** The views in order of activation. Fails with STORE_MISSING if no engine has made this store yet. */
    public List<PublishedView> views() {
        ByteSource in = Optional.of(directory())
                .filter(unused -> !Files.isRegularFile(folder))
                .flatMap(Document::read)
                .orElseThrow(() -> ErrorCode.STORE_MISSING
                        .error("no flow has been activated here")
                        .with(Fact.FILE, folder));
        return in.getList(() -> view(ViewDescriptor.read(in)));
    }

    public boolean exists() {
        return Files.exists(directory().path());
    }

    public Optional<PublishedView> find(String name) {
        return views().stream()
                .filter(view -> view.descriptor().name().equals(name))
                .findFirst();
    }

    public PublishedView view(String name) {
        return find(name).orElseThrow(() -> {
            List<String> known =
                    views().stream().map(view -> view.descriptor().name()).toList();
            return ErrorCode.VIEW_UNKNOWN
                    .error("no such view; the store has " + known)
                    .with(Fact.VIEW, name);
        });
    }

    public PublishedView view(ViewDescriptor descriptor) {
        return new PublishedView(
                descriptor,
                new ViewFiles(viewsFolder().resolve(descriptor.identity().toString())),
                commits());
    }

    /** Makes these the views that readers find. */
    public void list(List<ViewDescriptor> views) {
        Disk.createFolder(viewsFolder());
        ByteSink out = new ByteSink();
        directory().write(out.putList(views, view -> view.write(out)));
    }

    /** Removes the files of a view that is no longer listed. */
    public void delete(ViewDescriptor view) {
        Disk.delete(view(view).files().folder());
    }

    Journal commits() {
        return new Journal(folder.resolve("commits"), FileKind.COMMITS);
    }

    private Document directory() {
        return new Document(viewsFolder().resolve("directory"), FileKind.VIEWS);
    }

    private Path viewsFolder() {
        return folder.resolve("views");
    }
}
