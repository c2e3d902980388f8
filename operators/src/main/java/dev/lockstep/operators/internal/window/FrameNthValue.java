package dev.lockstep.operators.internal.window;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.plan.internal.WindowCall;
import java.util.ArrayDeque;

/** The value at one place of the frame. It keeps only those that are, or may come to be, in that place. */
final class FrameNthValue implements FrameTotal {
    private final WindowCall.Pick pick;
    private final boolean slides;
    private final ArrayDeque<byte[]> cells = new ArrayDeque<>();
    private final RowWriter writer = new RowWriter();

    /** The frame's first rows, which are no longer among the cells. */
    private long dropped;

    FrameNthValue(WindowCall.Pick pick, boolean slides) {
        this.pick = pick;
        this.slides = slides;
    }

    @Override
    public void add(WindowRow row) {
        if (slides || pick.fromEnd() || cells.size() < pick.nth()) {
            row.columns().column(pick.column()).writeCell(0, writer);
            cells.addLast(writer.finish());
        }
        if (pick.fromEnd() && cells.size() > pick.nth()) {
            cells.removeFirst();
            dropped++;
        }
    }

    @Override
    public void remove(WindowRow row) {
        if (dropped > 0) {
            dropped--;
        } else {
            cells.removeFirst();
        }
    }

    @Override
    public void writeResult(RowWriter out) {
        if (cells.size() < pick.nth()) {
            out.putNull();
        } else {
            byte[] cell = cells.stream()
                    .skip(pick.fromEnd() ? 0 : pick.nth() - 1)
                    .findFirst()
                    .orElseThrow();
            out.putCells(cell, 0, cell.length);
        }
    }

    @Override
    public void save(ByteSink out) {
        out.putList(cells, out::putBytes);
    }

    @Override
    public void load(ByteSource in) {
        cells.addAll(in.getList(in::getBytes));
    }
}
