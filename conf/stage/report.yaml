# @package report
title: Benchmark contamination, planted and measured
