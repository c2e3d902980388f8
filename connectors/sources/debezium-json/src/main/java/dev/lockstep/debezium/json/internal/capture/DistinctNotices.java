package dev.lockstep.debezium.json.internal.capture;

import dev.lockstep.spi.Notices;
import java.util.HashSet;
import java.util.Set;

/** Passes each notice on only the first time, since many events can give cause for the same one. */
public final class DistinctNotices implements Notices {
    private final Set<String> given = new HashSet<>();
    private final Notices target;

    public DistinctNotices(Notices target) {
        this.target = target;
    }

    @Override
    public void accept(String sentence) {
        if (given.add(sentence)) {
            target.accept(sentence);
        }
    }

    @Override
    public void warn(String sentence) {
        if (given.add(sentence)) {
            target.warn(sentence);
        }
    }
}
