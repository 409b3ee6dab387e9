package io.dmutex.comparison.report;

import io.dmutex.comparison.results.Messages;
import io.dmutex.comparison.subject.Subject;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.geom.Ellipse2D;
import java.text.NumberFormat;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import org.jfree.chart.axis.LogAxis;
import org.jfree.chart.axis.NumberTickUnit;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

/** A line for each algorithm over the size of the group, on logarithmic axes. */
final class GrowthChart {
  private static final List<Color> COLORS =
      List.of(new Color(0x2f7ed8), new Color(0xd9730d), new Color(0x2e8b57));
  private static final int HEIGHT = 340;

  private GrowthChart() {}

  /** Simulated points get a dashed line of their own. */
  static Chart of(
      String name, String title, List<Messages> points, ToDoubleFunction<Messages> figure) {
    XYSeriesCollection lines = new XYSeriesCollection();
    XYLineAndShapeRenderer renderer = new XYLineAndShapeRenderer();
    List<Subject> subjects = points.stream().map(Messages::subject).distinct().toList();
    for (Subject subject : subjects) {
      for (boolean simulated : List.of(false, true)) {
        int index = lines.getSeriesCount();
        XYSeries line = new XYSeries(subject + (simulated ? ", simulated" : ""));
        points.stream()
            .filter(point -> point.subject() == subject && point.simulated() == simulated)
            .forEach(point -> line.add(point.members(), figure.applyAsDouble(point)));
        lines.addSeries(line);
        renderer.setSeriesPaint(index, COLORS.get(subjects.indexOf(subject) % COLORS.size()));
        renderer.setSeriesShape(index, new Ellipse2D.Double(-3, -3, 6, 6));
        renderer.setSeriesShapesFilled(index, !simulated);
        renderer.setSeriesVisibleInLegend(index, !simulated);
        renderer.setSeriesStroke(index, stroke(simulated));
      }
    }
    XYPlot plot =
        new XYPlot(lines, axis("members (hollow: simulated)"), axis("messages"), renderer);
    return Chart.draw(name, title, plot, true, HEIGHT);
  }

  private static BasicStroke stroke(boolean dashed) {
    float[] dashes = dashed ? new float[] {5, 5} : null;
    return new BasicStroke(2, BasicStroke.CAP_BUTT, BasicStroke.JOIN_ROUND, 1, dashes, 0);
  }

  private static LogAxis axis(String label) {
    LogAxis axis = new LogAxis(label);
    axis.setBase(2);
    axis.setTickUnit(new NumberTickUnit(1));
    axis.setNumberFormatOverride(NumberFormat.getInstance(Locale.US));
    return axis;
  }
}
