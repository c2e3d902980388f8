package dev.lockstep.revisions.internal;

import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.file.Journal;
import dev.lockstep.format.internal.file.JournalReader;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;

/** Finds a commit in the commit index: first its segment by binary search, then its entry. */
final class CommitSearch {
    private CommitSearch() {}

    /** The version before the first that fails the test, if that is not {@code from} itself. */
    static OptionalLong last(Journal commits, long from, long through, Predicate<Commit> test) {
        List<Long> starts = commits.list().stream()
                .map(Journal.Segment::first)
                .filter(first -> first > from && first <= through)
                .toList();
        long passed = from - 1;
        for (int low = 0, high = starts.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            long version = starts.get(middle);
            if (lastInRow(commits, version - 1, version, test) == version) {
                passed = version;
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        long last = lastInRow(commits, passed, through, test);
        return last < from ? OptionalLong.empty() : OptionalLong.of(last);
    }

    /** The last of the versions after one that all pass a test. */
    static long lastInRow(Journal commits, long after, long through, Predicate<Commit> test) {
        try (JournalReader entries = commits.readAfter(after)) {
            long last = after;
            while (last < through && test.test(CommitIndex.next(entries, through))) {
                last++;
            }
            return last;
        }
    }
}
