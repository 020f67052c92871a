<!-- The embedded ClickHouse. Its defaults suit a large server; these suit a 1 GB one. -->
<clickhouse>
    <!-- It does not notice a write that fails (see torn_parts.py), so inserts and merges stop short of a full disk. -->
    <storage_configuration>
        <disks><default><keep_free_space_bytes>134217728</keep_free_space_bytes></default></disks>
    </storage_configuration>
    <mark_cache_size>33554432</mark_cache_size>
    <primary_index_cache_size>16777216</primary_index_cache_size>
    <index_mark_cache_size>0</index_mark_cache_size>
    <uncompressed_cache_size>0</uncompressed_cache_size>
    <query_condition_cache_size>0</query_condition_cache_size>
    <compiled_expression_cache_size>0</compiled_expression_cache_size>
    <background_pool_size>2</background_pool_size>
    <background_merges_mutations_concurrency_ratio>2</background_merges_mutations_concurrency_ratio>
    <background_schedule_pool_size>4</background_schedule_pool_size>
    <max_thread_pool_free_size>16</max_thread_pool_free_size>
    <merge_tree>
        <!-- A merge would otherwise take 2 MB of buffers for each of some 90 files, all at once. -->
        <min_columns_to_activate_adaptive_write_buffer>1</min_columns_to_activate_adaptive_write_buffer>
        <vertical_merge_algorithm_min_rows_to_activate>1</vertical_merge_algorithm_min_rows_to_activate>
        <!-- Only wide parts are merged a column at a time. Compact ones up to the usual 10 MB take 30 MB. -->
        <min_bytes_for_wide_part>4194304</min_bytes_for_wide_part>
        <number_of_free_entries_in_pool_to_lower_max_size_of_merge>1</number_of_free_entries_in_pool_to_lower_max_size_of_merge>
        <number_of_free_entries_in_pool_to_execute_mutation>1</number_of_free_entries_in_pool_to_execute_mutation>
        <number_of_free_entries_in_pool_to_execute_optimize_entire_partition>1</number_of_free_entries_in_pool_to_execute_optimize_entire_partition>
    </merge_tree>
</clickhouse>
