package dev.lockstep.kit.source;

/** Where the kit cuts a run short. A heartbeat or an idle flush sets none of them off. */
enum CrashPoint {
    NEVER("while the source ran undisturbed"),
    /** Just before the snapshot's commit. */
    IN_SNAPSHOT("after a crash within the first snapshot"),
    /** After a transaction's first change. */
    IN_TRANSACTION("after a crash within a transaction"),
    /** Right after one commit, which the engine has made durable of its own accord, as it does in a backlog. */
    AFTER_COMMIT("after a crash that followed a commit"),
    /** As the source asks for a flush, so that all that it has written is lost. */
    BEFORE_FLUSH("after a crash before a flush"),
    /** Before the flush returns, so that the source has not acknowledged what is durable. */
    AFTER_FLUSH("after a crash between a flush and its acknowledgement");

    private final String situation;

    CrashPoint(String situation) {
        this.situation = situation;
    }

    String situation() {
        return situation;
    }
}
