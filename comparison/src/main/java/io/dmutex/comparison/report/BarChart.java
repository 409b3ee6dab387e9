package io.dmutex.comparison.report;

import io.dmutex.comparison.subject.Subject;
import java.awt.Color;
import java.awt.Paint;
import java.text.NumberFormat;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jfree.chart.annotations.XYTextAnnotation;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.plot.DatasetRenderingOrder;
import org.jfree.chart.plot.PlotOrientation;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.StandardXYBarPainter;
import org.jfree.chart.renderer.xy.XYBarRenderer;
import org.jfree.chart.renderer.xy.XYErrorRenderer;
import org.jfree.chart.ui.TextAnchor;
import org.jfree.data.xy.XYIntervalSeries;
import org.jfree.data.xy.XYIntervalSeriesCollection;

/** A bar for each subject, longest first, with a whisker over the spread. */
final class BarChart {
  private static final Color OURS = new Color(0x2f7ed8);
  private static final Color RIVAL = new Color(0xa6adb5);
  private static final double HALF_BAR = 0.17;
  private static final int ROW_HEIGHT = 32;
  private static final int FRAME_HEIGHT = 70;

  record Bar(Subject subject, double value, double least, double most) {
    Bar(Subject subject, double value) {
      this(subject, value, value, value);
    }
  }

  private BarChart() {}

  static Chart of(String name, String title, List<Bar> unsorted) {
    List<Bar> bars = unsorted.stream().sorted(Comparator.comparingDouble(Bar::value)).toList();
    NumberAxis rows = new NumberAxis();
    rows.setVisible(false);
    rows.setRange(-0.4, bars.size() - 0.3);
    NumberAxis values = new NumberAxis();
    values.setNumberFormatOverride(NumberFormat.getInstance(Locale.US));
    values.setRange(0, 1.05 * bars.stream().mapToDouble(Bar::most).reduce(0.001, Math::max));
    XYPlot plot = new XYPlot(null, rows, values, null);
    plot.setOrientation(PlotOrientation.HORIZONTAL);
    plot.setDatasetRenderingOrder(DatasetRenderingOrder.FORWARD);
    XYIntervalSeries lengths = new XYIntervalSeries("lengths");
    XYIntervalSeries spreads = new XYIntervalSeries("spreads");
    for (int row = 0; row < bars.size(); row++) {
      Bar bar = bars.get(row);
      lengths.add(row, row - HALF_BAR, row + HALF_BAR, bar.value(), 0, bar.value());
      if (bar.least() < bar.most()) {
        spreads.add(row, row, row, bar.value(), bar.least(), bar.most());
      }
      plot.addAnnotation(label(bar, row));
    }
    plot.setDataset(0, datasetOf(lengths));
    plot.setRenderer(0, barsOf(bars));
    plot.setDataset(1, datasetOf(spreads));
    plot.setRenderer(1, whiskers());
    return Chart.draw(name, title, plot, false, FRAME_HEIGHT + ROW_HEIGHT * bars.size());
  }

  /** Above its bar and flush left, where it fits whatever font the reader's browser picks. */
  private static XYTextAnnotation label(Bar bar, int row) {
    String text = bar.subject().title() + ": " + Table.number(bar.value());
    XYTextAnnotation label = new XYTextAnnotation(text, row + HALF_BAR, 0);
    label.setTextAnchor(TextAnchor.BOTTOM_LEFT);
    label.setFont(Chart.TEXT);
    label.setPaint(Chart.INK);
    return label;
  }

  private static XYIntervalSeriesCollection datasetOf(XYIntervalSeries series) {
    XYIntervalSeriesCollection dataset = new XYIntervalSeriesCollection();
    dataset.addSeries(series);
    return dataset;
  }

  private static XYBarRenderer barsOf(List<Bar> bars) {
    XYBarRenderer renderer =
        new XYBarRenderer() {
          @Override
          public Paint getItemPaint(int series, int row) {
            return bars.get(row).subject().isOurs() ? OURS : RIVAL;
          }
        };
    renderer.setBarPainter(new StandardXYBarPainter());
    renderer.setShadowVisible(false);
    return renderer;
  }

  private static XYErrorRenderer whiskers() {
    XYErrorRenderer renderer = new XYErrorRenderer();
    renderer.setDrawXError(false);
    renderer.setDefaultShapesVisible(false);
    renderer.setErrorPaint(Chart.INK);
    return renderer;
  }
}
